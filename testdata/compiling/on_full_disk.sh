# Runs a command on a disk with only FREE_KIB left, saving what it says, and again once there is room.
# Needs a mount namespace of its own.
set -e
mount -t tmpfs -o size=32m tmpfs disk
head -c $(((32 * 1024 - FREE_KIB) * 1024)) /dev/zero >disk/filler
code=0
"$@" >full.stdout 2>full.stderr || code=$?
echo $code >full.code
rm disk/filler
exec "$@"
