// The gate exchanges a caller's token for the upstream's. `oidc-provider` has no such grant, so this file adds one by RFC 8693.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { errors } from "oidc-provider";

import { assertKeptSecret, command, rest, rewrite, startCompany } from "./company.mjs";
import { call } from "./support.mjs";
import { claimsOf, startUpstream } from "./upstreams.mjs";

const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";
const GRANTS = {
  exchange: {
    type: "urn:ietf:params:oauth:grant-type:token-exchange",
    token: "subject_token",
    fixed: ["subject_token_type", ACCESS_TOKEN],
  },
  onBehalfOf: {
    type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
    token: "assertion",
    fixed: ["requested_token_use", "on_behalf_of"],
  },
};

async function start(context, grant = GRANTS.exchange) {
  const company = await startCompany(context, { client: { grant_types: ["authorization_code", grant.type] } });
  const { gate, issuer, provider } = company;
  const upstream = await startUpstream(context);
  const exchanges = { count: 0, lifetime: 3600, refused: new Set() };
  const [name, value] = grant.fixed;
  const exchange = async (request) => {
    const { params, client } = request.oidc;
    const given = params[grant.token];
    if (params[name] !== value || exchanges.refused.has(given)) throw new errors.InvalidRequest(`not valid: ${given}`);
    const resourceServer = new provider.ResourceServer(params.audience, { scope: "", accessTokenFormat: "jwt" });
    const token = new provider.AccessToken({ accountId: claimsOf(given).sub, client, resourceServer });
    exchanges.count++;
    await exchanges.meanwhile?.();
    request.body = {
      access_token: await token.save(),
      issued_token_type: ACCESS_TOKEN,
      token_type: "Bearer",
      expires_in: exchanges.lifetime,
    };
  };
  provider.registerGrantType(grant.type, exchange, [grant.token, name, "audience"]);

  const auth = `auth.type = "token_exchange"
    auth.token_url = "${issuer}/token"
    auth.client_id = "gate"
    auth.client_secret_env = "CLIENT_SECRET"
    auth.audience = "notes"
    auth.on_behalf_of = ${grant === GRANTS.onBehalfOf}`;
  company.configure(`[apis.notes]
    openapi = "../whoami.yaml"
    base_url = "${upstream.url}"
    ${auth}
    [mcp.notes]
    url = "${upstream.url}/mcp"
    contract = "notes.yaml"
    prefix = "mcp_"
    ${auth}
    [[rules]]
    name = "later"
    scopes = ["*"]
    hold = "tool == 'leave' || (tool == 'mcp_whoami' && caller.subject == 'bob@example.com')"`);
  await command(gate, ["annotate", "--mcp", "notes", "--in-place"], { DUDUFU_MCP_TOKEN: "the operator's" });
  await gate.serve();
  const approver = gate.dudufu("keys", "create", "--approver", "--subject", "grace");
  const approve = (id, url = gate.url) => rest(`${url}/v1/approvals/${id}/approve`, approver, {});
  return { ...company, upstream, exchanges, approve };
}

for (const [name, grant] of Object.entries(GRANTS)) {
  test(`${name}: an upstream gets a token of its own for the user, and never the caller's`, async (context) => {
    const { gate, agentOf, upstream, exchanges } = await start(context, grant);
    const ada = await agentOf("ada");
    for (const tool of ["whoami", "mcp_whoami", "whoami", "mcp_whoami"]) {
      assert.deepEqual(await call(ada.client, tool), { user: "ada", token: "[redacted]" });
    }
    assert.equal(exchanges.count, 2);
    assert.deepEqual(new Set(upstream.tokens.map((token) => claimsOf(token).aud)), new Set(["notes"]));

    const bob = await agentOf("bob");
    exchanges.refused.add(bob.token);
    const refusal = await call(bob.client, "whoami");
    assert.equal(refusal.reason.code, "sign_in_required");
    assert.ok(!JSON.stringify(refusal).includes(bob.token));
    const key = gate.dudufu("keys", "create", "--route", "work", "--subject", "ada@example.com");
    assert.equal((await rest(`${gate.url}/v1/routes/work/calls/whoami`, key, {})).reason.code, "sign_in_required");
    assertKeptSecret(gate, [...upstream.tokens, ada.token, bob.token]);
  });
}

test("a held call runs as its user, whichever node approves it", async (context) => {
  const { gate, agentOf, upstream, approve } = await start(context);
  const other = await gate.addNode();
  const bob = await agentOf("bob");
  for (const tool of ["leave", "mcp_whoami"]) {
    const { id, status } = await call(bob.client, tool);
    assert.equal(status, "held");
    assert.equal((await approve(id, other)).status, "done");
    assert.equal(claimsOf(upstream.tokens.at(-1)).sub, "bob");
  }
  assertKeptSecret(gate, [...upstream.tokens, bob.token]);
});

test("a call that outlasts its tokens stays held until its agent comes back with a new one", async (context) => {
  const { gate, agentOf, exchanges, approve } = await start(context);
  const ada = await agentOf("ada");
  exchanges.lifetime = 1;
  const { id } = await call(ada.client, "leave");
  exchanges.refused.add(ada.token);
  await sleep(1000);
  assert.match((await approve(id)).reason.message, /still held/);

  const frozen = await agentOf("ada");
  await command(gate, ["freeze", "--unseen", `--client=${claimsOf(frozen.token).client_id}`]);
  assert.equal((await rest(`${gate.url}/v1/calls/${id}`, frozen.token)).status, "held");
  assert.match((await approve(id)).reason.message, /still held/);

  const { token } = await agentOf("ada");
  assert.equal((await rest(`${gate.url}/v1/calls/${id}`, token)).status, "held");
  assert.equal((await approve(id)).result.user, "ada");
});

test("a freeze stops a call that is waiting for its token", async (context) => {
  const { gate, agentOf, upstream, exchanges } = await start(context);
  const ada = await agentOf("ada");
  exchanges.meanwhile = async () => {
    await command(gate, ["freeze", "--unseen", "--subject", "ada@example.com"]);
    // Every node knows of a freeze within a second.
    await sleep(1000);
  };
  assert.equal((await call(ada.client, "whoami")).reason.code, "frozen");
  assert.deepEqual(upstream.tokens, []);
});

test("a secret in a file rotates without a restart", async (context) => {
  const { gate, configure, agentOf } = await startCompany(context);
  const upstream = await startUpstream(context);
  const tokenOf = (sub) => `header.${Buffer.from(JSON.stringify({ sub })).toString("base64url")}.signature\n`;
  gate.env.NOTES_TOKEN_FILE = join(gate.folder, "token");
  gate.write("token", tokenOf("first"));
  configure(`[apis.notes]
    openapi = "../whoami.yaml"
    base_url = "${upstream.url}"
    auth = { type = "bearer", token_env = "NOTES_TOKEN" }
    [mcp.notes]
    url = "${upstream.url}/mcp"
    contract = "notes.yaml"
    prefix = "mcp_"
    headers.Authorization = "Bearer \${NOTES_TOKEN}"`);
  await command(gate, ["annotate", "--mcp", "notes", "--in-place"]);
  await gate.serve();
  const { client } = await agentOf("ada");
  const users = async () => [(await call(client, "whoami")).user, (await call(client, "mcp_whoami")).user];
  assert.deepEqual(await users(), ["first", "first"]);
  await rewrite(gate, "token", tokenOf("the second"));
  assert.deepEqual(await users(), ["the second", "the second"]);
});
