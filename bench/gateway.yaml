openapi: 3.1.0
info: {title: Benchmark, version: "1"}
paths:
  /items/{id}:
    get:
      operationId: get_item
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer, minimum: 1}}
        - {name: depth, in: query, schema: {type: integer, minimum: 0}}
      x-agent-capability:
        version: 1
        enabled: true
        scope: item.read
        approval: {when: [{param: depth, op: ">", value: 5}]}
  /items:
    post:
      operationId: create_item
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Item"}
      x-agent-capability:
        version: 1
        enabled: true
        scope: item.write
        approval: {when: [{param: price, op: ">", value: 1000}]}
  /quotes:
    post:
      operationId: quote_items
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                items: {type: array, items: {$ref: "#/components/schemas/Item"}}
      x-agent-capability: {version: 1, enabled: true, scope: item.read, execution: {readonly: true}}
  /large:
    get:
      operationId: get_large
      x-agent-capability: {version: 1, enabled: true, scope: item.read}
components:
  schemas:
    Item:
      type: object
      required: [name, price, serial]
      properties:
        name: {type: string, maxLength: 100}
        price: {type: number, minimum: 0}
        serial: {type: integer}
