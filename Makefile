PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-cache-dir --disable-pip-version-check

export PATH := $(CURDIR)/$(BIN):$(PATH)
export ANSIBLE_DISPLAY_OK_HOSTS ?= false
export ANSIBLE_DISPLAY_SKIPPED_HOSTS ?= false
export ANSIBLE_INJECT_FACT_VARS := false

.PHONY: run setup program generate test suites quick bench lint lint-python lint-ansible clean

run: $(if $(INVENTORY),setup,.venv/run.stamp)
ifdef INVENTORY
	$(BIN)/ansible-playbook -i "$(INVENTORY)" rackwise.fleet.site $(ARGS)
else
	@$(MAKE) --no-print-directory build/simulated/inventory.yml
	ANSIBLE_HOME="$(CURDIR)/build/ansible" ANSIBLE_REMOTE_TMP="$(CURDIR)/build/ansible/remote" ANSIBLE_PIPELINING=true \
		$(BIN)/ansible-playbook -i build/simulated/inventory.yml rackwise.fleet.site $(ARGS)
endif

# The records of an earlier simulated fleet would show as swapped hardware.
build/simulated/inventory.yml: $(wildcard examples/simulated_fleet/*.*)
	rm -rf build/demo
	$(BIN)/python -m examples.simulated_fleet build/simulated build/demo

program: .venv/run.stamp
	@mkdir -p build
	$(BIN)/python tools/build_program.py build/rackwise

generate: .venv/run.stamp
	$(BIN)/python tools/generate.py

setup: .venv/setup.stamp

# Linking the checkout into site-packages lets Ansible and Python find the collection with no settings.
# The kubernetes package is slow to install and the simulated fleet does not use it, so it waits for setup.
.venv/run.stamp: requirements/run.txt meta/requirements.txt
	$(PYTHON) -m venv .venv
	grep -hv -e '^-r' -e '^kubernetes' $^ >.venv/run.txt
	$(PIP) -r .venv/run.txt
	home=$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/ansible_collections/rackwise/fleet; \
	mkdir -p "$$home" && for part in galaxy.yml meta playbooks plugins roles; do ln -sfn "$(CURDIR)/$$part" "$$home/$$part"; done
	touch $@

.venv/setup.stamp: .venv/run.stamp
	$(PIP) -r requirements/run.txt
	touch $@

.venv/quick.stamp: .venv/setup.stamp requirements/quick.txt
	$(PIP) -r requirements/quick.txt
	touch $@

.venv/test.stamp: .venv/quick.stamp requirements/test.txt requirements/awx.txt
	$(PIP) -r requirements/test.txt
	touch $@

test: lint suites

# Workers take whole files, which share their fixtures, in the order that tests/conftest.py gives.
# Ansible's default, a poll every millisecond, takes CPU from the other workers.
suites: export ANSIBLE_INTERNAL_POLL_INTERVAL ?= 0.01
suites: .venv/test.stamp
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder --durations 10

quick: .venv/quick.stamp
	$(BIN)/pytest -q tests/unit

measures = $(filter $1,$(or $(ARGS),$1))

# A benchmark whose lab could not be built says so, and the others still run.
bench: export RACKWISE_LAB ?= $(CURDIR)/build/lab
bench: .venv/test.stamp
	-$(if $(call measures,kubernetes),.ci/kubernetes-root "$(RACKWISE_LAB)")
	-$(if $(call measures,site),.ci/systemd-root "$(RACKWISE_LAB)")
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

lint: lint-python lint-ansible

lint-python: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

lint-ansible: .venv/test.stamp
	$(BIN)/ansible-lint --offline

clean:
	rm -rf build
