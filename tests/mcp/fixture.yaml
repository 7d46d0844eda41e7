openapi: 3.1.0
info: {title: The conformance suite's fixture tools, version: "1"}
paths:
  /text:
    get:
      operationId: test_simple_text
      summary: Returns text
      x-agent-capability: {version: 1, enabled: true, scope: fixture}
  /error:
    get:
      operationId: test_error_handling
      summary: Always fails
      x-agent-capability: {version: 1, enabled: true, scope: fixture}
