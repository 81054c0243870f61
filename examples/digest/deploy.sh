# Failing: the cause is at the end, after one line many times over. For worker
# the exit status is 0 all the same, and only the failure pattern tells.
read -r arguments
case $arguments in
*'"api"'*) code=E4107 cause="the database refuses connections" status=1 ;;
*'"web"'*) code=E2291 cause="the certificate has expired" status=1 ;;
*'"worker"'*) code=E7730 cause="the queue does not exist" status=0 ;;
*) echo "FATAL unknown package" >&2; exit 2 ;;
esac

echo "uploading to staging"
i=0
while [ $i -lt 120 ]; do
  echo "waiting for the health check to pass"
  i=$((i + 1))
done
echo "FATAL $code: $cause" >&2
exit $status
