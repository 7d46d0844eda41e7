// The official TypeScript clients, old and new, against the example shop.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { GATE, DUDUFU, DUDUFU_KEY, APPROVER_KEY, CONFIG } = process.env;
const info = { name: "test", version: "1" };
const url = new URL(`${GATE}/mcp/support`);
const http = { requestInit: { headers: { Authorization: `Bearer ${DUDUFU_KEY}` } } };
const stdio = { command: DUDUFU, args: ["mcp", "--route", "support", "--config", CONFIG], env: { DUDUFU_KEY } };

async function workInTheShop(client) {
  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    const [{ text }] = result.content;
    return { isError: result.isError, body: JSON.parse(text) };
  }
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names.sort(), ["create_refund", "dudufu_status", "get_order", "list_orders"]);
  assert.equal((await call("get_order", { order_id: 1002 })).body.total, "24.50");

  const refused = await call("get_order", { order_id: "1002" });
  assert.ok(refused.isError);
  assert.match(refused.body.reason.message, /order_id/);

  const { body: held } = await call("create_refund", { order_id: 1001, amount: 100.01, reason: "Dented" });
  assert.equal(held.status, "held");
  const outcome = call("dudufu_status", { id: held.id });
  const headers = { Authorization: `Bearer ${APPROVER_KEY}` };
  assert.ok((await fetch(`${GATE}/v1/approvals/${held.id}/approve`, { method: "POST", headers })).ok);
  assert.equal((await outcome).body.id, 1001);
}

for (const over of ["HTTP", "stdio"]) {
  test(`2026-07-28 over ${over}`, async (context) => {
    const client = new Client(info, { versionNegotiation: { mode: "auto" } });
    context.after(() => client.close());
    await client.connect(over === "HTTP" ? new StreamableHTTPClientTransport(url, http) : new StdioClientTransport(stdio));
    assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
    await workInTheShop(client);
  });

  test(`the 1.x client over ${over}`, async (context) => {
    const client = new OldClient(info);
    context.after(() => client.close());
    await client.connect(over === "HTTP" ? new OldHttp(url, http) : new OldStdio(stdio));
    await workInTheShop(client);
  });
}
