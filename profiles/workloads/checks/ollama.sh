#!/bin/sh
# built HOME [TARGETS]: it starts, and its own ROCm has those targets' kernels. finds LIBRARY: the server takes a GPU.
set -eu
# On a port and in a home of its own, so that a running server is neither asked nor disturbed.
export HOME="$PWD" OLLAMA_MODELS="$PWD/models" OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1
if [ "$1" = built ]; then
    version=$(ollama --version)
    for target in $(echo "${3-}" | tr ';' ' '); do
        find "$2/lib/ollama" -path '*/rocblas/library/*' -name "*$target*" | grep -q . ||
            { echo "error: Ollama's ROCm has no kernels for $target" >&2; exit 1; }
    done
    echo "Ollama ${version##* } starts"
    exit
fi
ollama serve >server.log 2>&1 </dev/null &
server=$!
trap 'kill $server 2>/dev/null || true' EXIT
while kill -0 $server 2>/dev/null && ! grep -q 'inference compute' server.log; do sleep 0.2; done
grep -i "inference compute.*library=$2" server.log || { echo "error: Ollama found no GPU through $2" >&2; exit 1; }
