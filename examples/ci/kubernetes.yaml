# Runs one experiment in four pods. See docs/guides/ci.md.
# A pod that is evicted or fails resumes its ledger, and pays only for what is missing.
# When the Job completes, run `worthit report shard*.jsonl` on the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: worthit
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: FailJob # bad input, which no restart cures
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 45 # attempts in flight get 30
      containers:
        - name: worthit
          image: YOUR_IMAGE # with worthit, a shell and CA certificates
          workingDir: /data
          command: [sh, -c]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              exec worthit run --config evals/worthit.yaml --shard "$shard/4" \
                --max-cost 5 --out "shard$shard.jsonl" --resume
          env:
            - name: OPENAI_API_KEY
              valueFrom:
                secretKeyRef: {name: openai, key: api-key}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: worthit} # ReadWriteMany
