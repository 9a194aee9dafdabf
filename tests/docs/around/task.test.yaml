cases:
  - name: the example succeeds
    connections:
      inbox: {files: {orders.csv: "id,total\n1,12.50\n"}}
      outbox: {files: {rejected.csv: "id\n"}}
      api: {answers: [{path: orders, json: [{id: 1}]}]}
      warehouse:
        sql: |
          CREATE TABLE orders AS SELECT 1 AS id, 12.5 AS total, 'north' AS region;
          CREATE TABLE customer AS SELECT 1 AS id, 'Ada' AS name, 'north' AS region;
          CREATE TABLE regions AS SELECT 'north' AS name;
          CREATE TABLE staging (day DATETIME, region TEXT);
          CREATE TABLE seen (id INTEGER, name TEXT);
