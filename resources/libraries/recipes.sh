#!/usr/bin/env bash
# Usage: recipes.sh [NAME...]
#
# Rebuilds the named libraries in this folder, or all of them, after ./run build.
set -euo pipefail
cd "$(dirname "$0")"
wanted=" $* "

# NAME TOLERANCE SECONDS [OPTION...]
pretrain() {
    [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 0
    ../../build/release/bin/pinnate-cli pretrain "$1" --tolerance "$2" --seconds "$3" --out "$1.pinnlib" "${@:4}"
}

family() {
    pretrain "$@" --trials 10 --fresh
}

family allen-cahn 8e-4 110
family burgers 4e-5 120
family burgers-random 5e-3 50
family cavity 5e-3 90
family convection-reaction 4e-4 40
family cylinder-flow 1e-2 180
family heat-2d 1e-4 70
family heat-sink 2e-3 60
family helmholtz 5e-7 35
family klein-gordon 2e-3 40
family plate-hole 3e-3 60
family poisson-sine 1e-4 20
family schrodinger 5e-3 80
family wave 1e-4 10

# Hidden layers for local networks. They learn nothing from the problem that is named.
if [[ $wanted == "  " || $wanted == *" general "* ]]; then
    ../../build/release/bin/pinnate-cli pretrain poisson-lshape --strategies local-bases:stack=general \
        --threads 1 --fresh --out general/general.pinnlib
fi

# A part for every other strategy that applies, each with its seconds.
for part in reptile:20 maml:20 leap:20 centre:10 interpolate:30 hyper-low-rank:30 auto-decoder:30 equation-encoder:30 \
    one-shot:10 multi-head:10 parametric:20 local-bases:5 svd:5 solver-data:5 learned-weights:5 architecture-search:10 \
    learned-loss:15; do
    pretrain burgers 1e-4 "${part#*:}" --strategies "${part%:*}"
done
pretrain burgers 2e-3 10 --strategies pod-galerkin
