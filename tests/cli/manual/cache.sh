set -e
mkdir lib
echo 'import "lib/b.hhy"' > app.hhy
echo 'print(1)' > lib/b.hhy
hhy cache warm app.hhy
echo 'print(2)' > lib/b.hhy
