PYTHON ?= python3
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: egsh demo test test-paths test-arm lint docs table pictures bench bench-scale bench-growth dist clean

# With nodynamic, HEIC and AVIF are decoded by the code in the binary, whatever libraries the system has.
egsh:
	go build -tags nodynamic -o egsh .

demo: egsh
	./egsh -c 'load demo; fit kcca; annotate 42; eval'

# Tests of real data also run if EGSH_DATA names a folder that has it. It ends by saying what was skipped, and why.
test:
	EGSH_DATA="$(abspath $(EGSH_DATA))" go run ./scripts/test -timeout 30m ./...

# The kernels' own tests compare every path. This runs the code above them on the slower ones.
test-paths:
	for path in avx2 portable; do \
		EGSH_DATA= EGSH_TORCH_PYTHON= EGSH_SIMD=$$path go test -count=1 -timeout 30m ./engine/... || exit; \
	done

test-arm:
	EGSH_DATA= EGSH_TORCH_PYTHON= GOARCH=arm64 go test -tags nodynamic -exec qemu-aarch64 -timeout 30m \
		./engine/simd ./engine/linalg ./engine/projection ./engine/encoder

# golangci-lint caches findings with their absolute paths, so checkouts cannot share its cache.
lint:
	test -z "$$(gofmt -l . | tee /dev/stderr)"
	go vet ./...
	GOARCH=arm64 go vet ./engine/simd
	GOLANGCI_LINT_CACHE="$(CURDIR)/.golangci_cache" golangci-lint run
	ruff check .
	mypy $$(git ls-files '*.py')

docs:
	go test ./shell -run TestReferenceIsCurrent -update-docs

# The table of methods by datasets goes between its two marks in docs/results.md.
table: egsh
	table=$$(mktemp -d)/methods.md && ./egsh scripts/methods.egsh out=$$table && \
	awk -v table=$$table '/^<!-- end of methods/ { old = 0 } !old; /^<!-- methods/ { old = 1; while ((getline line < table) > 0) print line }' \
		docs/results.md > $$table.new && cp $$table.new docs/results.md

pictures: egsh
	scripts/pictures.sh ./egsh

bench: egsh
	go run ./scripts/bench -python $(PYTHON)

bench-scale: egsh
	go run ./scripts/bench -python $(PYTHON) scale

bench-growth: egsh
	go run ./scripts/bench growth

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=egsh-$$os-$$arch; \
		mkdir -p dist/$$name/scripts; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -tags nodynamic -trimpath -ldflags=-s -o dist/$$name/ .; \
		cp -R README.md CHANGELOG.md LICENSE docs dist/$$name; \
		cp scripts/*.egsh scripts/*.go scripts/*.ipynb dist/$$name/scripts; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done

clean:
	rm -rf egsh dist .golangci_cache
