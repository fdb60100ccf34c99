"""What a page already has of a drawing, so that only the rest is written and sent."""

from __future__ import annotations

import threading

from cachetools import LRUCache

from passlens.layout.layout import Layout
from passlens.output.lines import from_start
from passlens.scene.model import Group, Scene

_SENT: LRUCache[str, frozenset[int]] = LRUCache(64)
"""By a drawing's token, the fingerprints of its elements. A page whose drawing is forgotten gets the next one whole."""
_lock = threading.Lock()


def compare_with_sent(scene: Scene, layout: Layout, earlier: str) -> tuple[str, set[str]]:
    """A token for this drawing, and the ids of what the earlier one drew alike. Those may have moved."""
    routed = (edge for edge in scene.edges if edge.id in layout.routes)
    prints = {hash((edge, from_start(layout.routes[edge.id]))): edge.id for edge in routed}
    for element in scene.elements:
        card, is_box = layout.cards[element.id], isinstance(element, Group) and element.is_open
        # A header's texts make way for ports. Those of any other card follow from its element.
        texts = [text for placed in card.labels for text in placed.texts] if is_box else ()
        prints[hash((element, layout.rects[element.id][2:], *texts, *card.stubs))] = element.id
    sent = frozenset(prints)
    token = f"{hash(sent):x}"
    with _lock:
        known = _SENT.get(earlier, frozenset())
        _SENT[token] = sent
    return token, {prints[fingerprint] for fingerprint in known.intersection(prints)}
