# Quiet: one short line, which a digest can only make longer.
read -r arguments
case $arguments in
*'"api"'*) echo 2.14.1 ;;
*'"web"'*) echo 5.3.0 ;;
*'"worker"'*) echo 0.9.7 ;;
*) echo "unknown package" >&2; exit 2 ;;
esac
