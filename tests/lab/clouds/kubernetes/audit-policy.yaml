apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # The cluster's own work goes on at any time, and is not the tested program's.
  - level: None
    users: [system:apiserver, controller]
  # Only the reply tells a read of a Secret's value from a read of its metadata.
  - level: RequestResponse
    verbs: [get, list]
    resources:
      - group: ""
        resources: [secrets]
  - level: Metadata
