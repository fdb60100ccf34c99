PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PEERS := .venv/peers/installed

.PHONY: mlir-opt protos run test lint format bench screenshot browser firefox fonts postgres

run: $(INSTALLED)
	@$(BIN)/passlens $(ARGS)

test: $(INSTALLED) browser firefox fonts postgres
	$(BIN)/pytest $(ARGS)

lint: $(INSTALLED) node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci --error-on-warnings
	npx tsc

format: $(INSTALLED) node_modules
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	npx biome check --write

# On generated input. To point one at your own: .venv/bin/python -m benchmarks.NAME --help
BENCHMARKS ?= million large_diff history tensorboard growth two_runs weights diff graphdef hlo index_log inspect_mlir \
  browsing load memory abandoned kills failures
bench: $(INSTALLED) $(PEERS) browser postgres mlir-opt
	@failed=; for name in $(BENCHMARKS); do echo "== $$name"; \
	  PATH="$(CURDIR)/.venv/peers/bin:$$PATH" $(BIN)/python -m benchmarks.$$name || failed="$$failed $$name"; done; \
	  test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

# The tools that the benchmarks compare with. TensorBoard starts slower beside TensorFlow, so they are kept apart.
$(PEERS):
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet --disable-pip-version-check iree-base-compiler tensorboard
	touch $@

# If it cannot be installed, its benchmark says so and the others run.
mlir-opt:
	-@command -v mlir-opt || command -v mlir-opt-22 \
	  || { $(AS_ROOT) apt-get update -q && $(AS_ROOT) apt-get install -qy --no-install-recommends mlir-22-tools; }

# A test fails if a .proto file has changed since.
protos: $(INSTALLED)
	for file in $$(find webapp -name '*.proto'); do \
	  $(BIN)/python -m grpc_tools.protoc -I $$(dirname $$file) -o $${file%.proto}.descriptor $$file || exit; done

screenshot: $(INSTALLED) browser
	$(BIN)/python -m docs.screenshot

# Chromium for the browser tests: the one on PATH, else Debian's, else Playwright's own.
browser: $(INSTALLED)
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || { grep -qs '^ID=debian' /etc/os-release && $(APT_INSTALL) chromium fonts-dejavu-core; } \
	  || $(BIN)/playwright install --with-deps chromium \
	  || $(BIN)/playwright install chromium

firefox:
	@command -v firefox-esr || command -v firefox || { $(APT_INSTALL) firefox-esr; }

# For the tests of names in other scripts: CJK, Arabic, Devanagari and emoji.
fonts:
	@for lang in zh-cn ja ko ar hi und-zsye; do fc-list :lang=$$lang 2>/dev/null | grep -q . \
	  || { $(APT_INSTALL) fontconfig fonts-wqy-microhei fonts-dejavu-core fonts-lohit-deva fonts-noto-color-emoji; exit; }; done

# PostgreSQL's programs, with which the store's tests start a server of their own.
postgres:
	@command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null \
	  || { $(APT_INSTALL) postgresql; }

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo -n) env DEBIAN_FRONTEND=noninteractive
APT_INSTALL = $(AS_ROOT) apt-get update -q && $(AS_ROOT) apt-get install -qy --no-install-recommends

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q webapp
	touch $@

node_modules: package.json
	npm install --no-audit --no-fund
	touch $@
