# Prints a linker script for a library that holds what the archives lack, and
# shows only the symbols that they name.
#
# usage: sh exports.sh NM ARCHIVE...
set -e
nm=$1
shift
symbols=$("$nm" --extern-only --portability "$@")

echo "$symbols" | awk '$2 == "U" { print "EXTERN(" $1 ")" }' | sort -u
# A version of its own keeps this libstdc++ from standing in for the system's,
# which oneDNN loads.
echo 'VERSION { TK { global:'
echo "$symbols" | awk '$2 ~ /^[A-Za-z]$/ { print $1 ";" }' | sort -u
echo 'local: *; }; }'
