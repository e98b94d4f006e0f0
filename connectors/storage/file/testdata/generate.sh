#!/bin/sh
# Packs one table with the usual programs. Run it here.
set -eu
{ echo a,b; for i in $(seq 40); do echo "$i,x$i"; done; } >table.csv
{ head -21 table.csv | bzip2; tail -20 table.csv | bzip2; } >two-streams.csv.bz2
xz -9 --block-size=100 <table.csv >blocks.csv.xz
rm -f table.csv.zip
zip -qX table.csv.zip table.csv
zip -qX - - <table.csv | cat >streamed.zip
rm table.csv
