# Noisy: hundreds of lines for one result. The warning in the middle matches no
# pattern, so a digest drops it.
read -r arguments
case $arguments in
*'"api"'*) package=api units=240 hash=7f3a9c deprecated=parse_legacy_token ;;
*'"web"'*) package=web units=300 hash=c41e08 deprecated=render_inline_frame ;;
*'"worker"'*) package=worker units=160 hash=92bd5e deprecated=poll_forever ;;
*) echo "FATAL unknown package" >&2; exit 2 ;;
esac

i=1
while [ $i -le $units ]; do
  echo "[$i/$units] compiling $package/src/unit_$i.c"
  if [ $i -eq 57 ]; then echo "warning: $deprecated is deprecated" >&2; fi
  i=$((i + 1))
done
echo "built $package-$hash.tar.gz"
