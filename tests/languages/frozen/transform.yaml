name: frozen-transform
connections:
  dir: { folder: data, write: true }
steps:
  - name: Flow
    flow:
      from: { csv: /dir/in.csv }
      through: [{ script: transform.wasm }]
      to: { csv: /dir/out.csv }
      rejects: { csv: /dir/rejects.csv }
