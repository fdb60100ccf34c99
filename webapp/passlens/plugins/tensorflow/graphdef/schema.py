"""The part of TensorFlow's protos that describes graphs, in a pool of its own so that TensorFlow can be loaded too."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Message = Any
"""An instance of a class that is made at run time."""

# A field is `number name type`, with `*` if it repeats and `?` if it is one of the message's alternatives.
# A map is its repeated entries, as on the wire. `Skipped` is a message that says nothing about the graph.
_MESSAGES = {
    "SavedModel": "1 saved_model_schema_version int64, 2 meta_graphs MetaGraphDef*",
    "MetaGraphDef": """1 meta_info_def MetaInfoDef, 2 graph_def GraphDef, 3 saver_def SaverDef,
        4 collection_def CollectionEntry*, 5 signature_def SignatureEntry*, 6 asset_file_def AssetFileDef*,
        7 object_graph_def Skipped""",
    "MetaInfoDef": """1 meta_graph_version string, 2 stripped_op_list Skipped, 3 any_info Skipped, 4 tags string*,
        5 tensorflow_version string, 6 tensorflow_git_version string, 7 stripped_default_attrs bool,
        8 function_aliases StringEntry*""",
    "SaverDef": """1 filename_tensor_name string, 2 save_tensor_name string, 3 restore_op_name string,
        4 max_to_keep int32, 5 sharded bool, 6 keep_checkpoint_every_n_hours float, 7 version CheckpointVersion""",
    "CollectionEntry": "1 key string, 2 value CollectionDef",
    "CollectionDef": """1 node_list BytesList, 2 bytes_list BytesList, 3 int64_list Int64List, 4 float_list FloatList,
        5 any_list Skipped""",
    "BytesList": "1 value bytes*",
    "Int64List": "1 value int64*",
    "FloatList": "1 value float*",
    "AssetFileDef": "1 tensor_info TensorInfo, 2 filename string",
    "SignatureEntry": "1 key string, 2 value SignatureDef",
    "SignatureDef": "1 inputs TensorEntry*, 2 outputs TensorEntry*, 3 method_name string, 4 defaults DefaultEntry*",
    "TensorEntry": "1 key string, 2 value TensorInfo",
    "DefaultEntry": "1 key string, 2 value TensorProto",
    "TensorInfo": """1 name string, 2 dtype DataType, 3 tensor_shape Shape, 4 coo_sparse CooSparse,
        5 composite_tensor CompositeTensor""",
    "CooSparse": "1 values_tensor_name string, 2 indices_tensor_name string, 3 dense_shape_tensor_name string",
    "CompositeTensor": "1 type_spec Skipped, 2 components TensorInfo*",
    "GraphDef": "1 node NodeDef*, 2 library Library, 3 version int32, 4 versions VersionDef, 5 debug_info Skipped",
    "VersionDef": "1 producer int32, 2 min_consumer int32, 3 bad_consumers int32*",
    "NodeDef": """1 name string, 2 op string, 3 input string*, 4 device string, 5 attr AttrEntry*,
        6 experimental_debug_info DebugInfo, 7 experimental_type FullType""",
    # A NodeDef whose attributes stay encoded: few are distinct, and each of those is decoded once.
    "ShallowNode": """1 name string, 2 op string, 3 input string*, 4 device string, 5 attr bytes*,
        6 experimental_debug_info bytes, 7 experimental_type bytes""",
    "DebugInfo": "1 original_node_names string*, 2 original_func_names string*",
    "FullType": "1 type_id FullTypeId, 2 args FullType*, 3 s string?, 4 i int64?",
    "AttrEntry": "1 key string, 2 value AttrValue",
    "AttrValue": """1 list ListValue?, 2 s bytes?, 3 i int64?, 4 f float?, 5 b bool?, 6 type DataType?, 7 shape Shape?,
        8 tensor TensorProto?, 9 placeholder string?, 10 func NameAttrList?""",
    "ListValue": """2 s bytes*, 3 i int64*, 4 f float*, 5 b bool*, 6 type DataType*, 7 shape Shape*,
        8 tensor TensorProto*, 9 func NameAttrList*""",
    "NameAttrList": "1 name string, 2 attr AttrEntry*",
    "Shape": "2 dim Dim*, 3 unknown_rank bool",
    "Dim": "1 size int64, 2 name string",
    "TensorProto": """1 dtype DataType, 2 tensor_shape Shape, 3 version_number int32, 4 tensor_content bytes,
        5 float_val float*, 6 double_val double*, 7 int_val int32*, 8 string_val bytes*, 9 scomplex_val float*,
        10 int64_val int64*, 11 bool_val bool*, 12 dcomplex_val double*, 13 half_val int32*,
        14 resource_handle_val ResourceHandle*, 15 variant_val VariantData*, 16 uint32_val uint32*,
        17 uint64_val uint64*, 18 float8_val bytes""",
    "ResourceHandle": """1 device string, 2 container string, 3 name string, 4 hash_code uint64,
        5 maybe_type_name string, 6 dtypes_and_shapes DtypeAndShape*""",
    "DtypeAndShape": "1 dtype DataType, 2 shape Shape",
    "VariantData": "1 type_name string, 2 metadata bytes, 3 tensors TensorProto*",
    "Library": "1 function FunctionDef*, 2 gradient GradientDef*, 3 registered_gradients RegisteredGradient*",
    "GradientDef": "1 function_name string, 2 gradient_func string",
    "RegisteredGradient": "1 gradient_func string, 2 registered_op_type string",
    "FunctionDef": """1 signature OpDef, 3 node_def NodeDef*, 4 ret StringEntry*, 5 attr AttrEntry*,
        6 control_ret StringEntry*, 7 arg_attr ArgAttrEntry*, 8 resource_arg_unique_id NumberEntry*""",
    "StringEntry": "1 key string, 2 value string",
    "NumberEntry": "1 key uint32, 2 value uint32",
    "ArgAttrEntry": "1 key uint32, 2 value ArgAttrs",
    "ArgAttrs": "1 attr AttrEntry*",
    "OpDef": """1 name string, 2 input_arg ArgDef*, 3 output_arg ArgDef*, 4 attr AttrDef*, 5 summary string,
        6 description string, 8 deprecation Skipped, 16 is_aggregate bool, 17 is_stateful bool, 18 is_commutative bool,
        19 allows_uninitialized_input bool, 20 control_output string*, 21 is_distributed_communication bool""",
    "ArgDef": """1 name string, 2 description string, 3 type DataType, 4 type_attr string, 5 number_attr string,
        6 type_list_attr string, 7 handle_data DtypeAndShape*, 16 is_ref bool, 17 experimental_full_type FullType""",
    "AttrDef": """1 name string, 2 type string, 3 default_value AttrValue, 4 description string, 5 has_minimum bool,
        6 minimum int64, 7 allowed_values AttrValue""",
    "Skipped": "",
}

REFERENCE = 100
"""Added to a data type's number, it gives the type of a reference to such a tensor."""
_DATA_TYPES = """INVALID FLOAT DOUBLE INT32 UINT8 INT16 INT8 STRING COMPLEX64 INT64 BOOL QINT8 QUINT8 QINT32 BFLOAT16
    QINT16 QUINT16 UINT16 COMPLEX128 HALF RESOURCE VARIANT UINT32 UINT64 FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E4M3FNUZ
    FLOAT8_E4M3B11FNUZ FLOAT8_E5M2FNUZ INT4 UINT4 INT2 UINT2 FLOAT4_E2M1FN"""
_FULL_TYPES = {
    0: "UNSET VAR ANY PRODUCT NAMED",
    20: "FOR_EACH",
    100: "CALLABLE",
    200: "BOOL UINT8 UINT16 UINT32 UINT64 INT8 INT16 INT32 INT64 HALF FLOAT DOUBLE COMPLEX64 COMPLEX128 STRING",
    215: "BFLOAT16",
    1000: "TENSOR ARRAY OPTIONAL LITERAL ENCODED SHAPE_TENSOR",
    10102: "DATASET RAGGED ITERATOR",
    10202: "MUTEX_LOCK LEGACY_VARIANT",
}
ENUMS: dict[str, dict[str, int]] = {
    "DataType": {f"DT_{name}": number for number, name in enumerate(_DATA_TYPES.split())}
    | {f"DT_{name}_REF": number + REFERENCE for number, name in enumerate(_DATA_TYPES.split()) if number},
    "FullTypeId": {
        f"TFT_{name}": number
        for first, names in _FULL_TYPES.items()
        for number, name in enumerate(names.split(), first)
    },
    "CheckpointVersion": {"LEGACY": 0, "V1": 1, "V2": 2},
}


class Field(NamedTuple):
    number: int
    type: str
    repeated: bool
    alternative: bool


FIELDS: dict[str, dict[str, Field]] = {
    message: {
        name: Field(int(number), kind.rstrip("*?"), kind.endswith("*"), kind.endswith("?"))
        for number, name, kind in map(str.split, filter(None, fields.split(",")))
    }
    for message, fields in _MESSAGES.items()
}


@cache
def _pool() -> descriptor_pool.DescriptorPool:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="graphs.proto", syntax="proto3")
    for name, values in ENUMS.items():
        enum = file.enum_type.add(name=name)
        for label, number in values.items():
            enum.value.add(name=label, number=number)
    for name, fields in FIELDS.items():
        message = file.message_type.add(name=name)
        if any(field.alternative for field in fields.values()):
            message.oneof_decl.add(name="kind")
        for label, field in fields.items():
            entry = message.field.add(name=label, number=field.number)
            entry.label = kinds.LABEL_REPEATED if field.repeated else kinds.LABEL_OPTIONAL
            if field.type in FIELDS or field.type in ENUMS:
                entry.type = kinds.TYPE_MESSAGE if field.type in FIELDS else kinds.TYPE_ENUM
                entry.type_name = f".{field.type}"
            else:
                entry.type = getattr(kinds, f"TYPE_{field.type.upper()}")
            if field.alternative:
                entry.oneof_index = 0
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


@cache
def message_class(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))


def decode(name: str, data: bytes) -> Message:
    """Raises protobuf's DecodeError."""
    return message_class(name).FromString(data)
