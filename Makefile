PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: protos run test lint format bench screenshot browser postgres

run: $(INSTALLED)
	@$(BIN)/passlens $(ARGS)

test: $(INSTALLED) browser postgres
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
BENCHMARKS ?= browsing growth diff graphdef hlo index_log inspect_mlir kills restart load memory abandoned
bench: $(INSTALLED) browser postgres
	@status=0; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name || status=1; done; exit $$status

# A test fails if a .proto file has changed since.
protos: $(INSTALLED)
	for file in $$(find webapp -name '*.proto'); do \
	  $(BIN)/python -m grpc_tools.protoc -I $$(dirname $$file) -o $${file%.proto}.descriptor $$file || exit; done

screenshot: $(INSTALLED) browser
	$(BIN)/python -m docs.screenshot

# Chromium for the browser tests: the one on PATH, else Debian's, else Playwright's own.
browser: $(INSTALLED)
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || { grep -qs '^ID=debian' /etc/os-release && $(AS_ROOT) apt-get update -q \
	       && $(AS_ROOT) apt-get install -qy --no-install-recommends chromium fonts-dejavu-core; } \
	  || $(BIN)/playwright install --with-deps chromium \
	  || $(BIN)/playwright install chromium

# PostgreSQL's programs, with which the store's tests start a server of their own.
postgres:
	@command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null \
	  || { $(AS_ROOT) apt-get update -q && $(AS_ROOT) apt-get install -qy --no-install-recommends postgresql; }

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo -n) env DEBIAN_FRONTEND=noninteractive

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q webapp
	touch $@

node_modules: package.json
	npm install --no-audit --no-fund
	touch $@
