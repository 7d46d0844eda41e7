// Users connect their own accounts. The upstream's authorization server is a second real provider.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { CLIENT_SECRET, assertKeptSecret, command, linkIn, newKey, rest, rewrite, startCompany } from "./company.mjs";
import { Visitor, startProvider } from "./provider.mjs";
import { call } from "./support.mjs";
import { startUpstream } from "./upstreams.mjs";

const TABLES = {
  "apis.notes": (url) => `openapi = "../whoami.yaml"\nbase_url = "${url}"`,
  "mcp.notes": (url) => `url = "${url}/mcp"\ncontract = "notes.yaml"`,
};

async function start(context, table = "apis.notes") {
  const company = await startCompany(context);
  const { gate } = company;
  const upstream = await startUpstream(context);
  const accounts = { lifetime: 3600, refreshes: 0, refreshTokens: [] };
  const callback = `${gate.url}/console/connect/${table}/callback`;
  const grant_types = ["authorization_code", "refresh_token"];
  const { issuer, provider, close } = await startProvider({
    scopes: ["notes"],
    clients: [{ client_id: "gate", client_secret: CLIENT_SECRET, redirect_uris: [callback], grant_types }],
    ttl: { AccessToken: () => accounts.lifetime },
    // A second use of a refresh token revokes the whole grant.
    rotateRefreshToken: true,
  });
  context.after(close);
  accounts.issuer = issuer;
  provider.on("refresh_token.saved", (token) => accounts.refreshTokens.push(token.jti));
  provider.on("refresh_token.consumed", () => accounts.refreshes++);
  company.configure(`[${table}]
    ${TABLES[table](upstream.url)}
    [${table}.auth]
    type = "user_oauth"
    authorization_url = "${issuer}/auth"
    token_url = "${issuer}/token"
    client_id = "gate"
    client_secret_env = "CLIENT_SECRET"
    scopes = ["notes", "offline_access"]
    resource = "${upstream.url}"
    parameters.prompt = "consent"`);
  if (table === "mcp.notes") {
    const annotate = ["annotate", "--mcp", "notes", "--in-place"];
    await assert.rejects(command(gate, annotate), /set DUDUFU_MCP_TOKEN/);
    await command(gate, annotate, { DUDUFU_MCP_TOKEN: "the operator's" });
  }
  await gate.serve();
  const link = `${gate.url}/console/connect/${table}`;
  const connect = async (visitor) => assert.match((await visitor.open(link)).page, /Account connected/);
  return { ...company, upstream, accounts, provider, link, callback, connect };
}

const use = (url, agent, tool = "whoami") => rest(`${url}/v1/routes/work/calls/${tool}`, agent.token, {});

for (const table of Object.keys(TABLES)) {
  test(`${table}: each user connects once, and is then themselves`, async (context) => {
    const { gate, agentOf, upstream, accounts, link, connect } = await start(context, table);
    const agents = { ada: await agentOf("ada"), bob: await agentOf("bob") };
    for (const [name, agent] of Object.entries(agents)) {
      const refusal = await call(agent.client, "whoami");
      assert.equal(refusal.reason.code, "consent_required");
      assert.equal(linkIn(refusal), link);
      await connect(agent.visitor);
      assert.deepEqual(await call(agent.client, "whoami"), { user: name, token: "[redacted]" });
    }
    assert.equal((await call(agents.ada.client, "whoami")).user, "ada");
    assertKeptSecret(gate, [...upstream.tokens, ...accounts.refreshTokens, agents.ada.token]);

    gate.dudufu("consents", "revoke", "ada@example.com");
    assert.equal((await use(gate.url, agents.ada)).reason.code, "consent_required");
    assert.equal((await use(gate.url, agents.bob)).status, "done");
    assert.match(gate.dudufu("audit", "export"), /consent.give[^]*consent.revoke/);
  });

  test(`${table}: a refused token is renewed, and a revoked grant leads to the link`, async (context) => {
    const { gate, agentOf, upstream, accounts, provider, link, connect } = await start(context, table);
    const ada = await agentOf("ada");
    await connect(ada.visitor);
    await use(gate.url, ada);
    upstream.revoked.add(upstream.tokens.at(-1));
    assert.match((await use(gate.url, ada)).reason.message, /next call gets a new one/);
    assert.equal((await use(gate.url, ada)).status, "done");

    upstream.revoked.add(upstream.tokens.at(-1));
    await (await provider.RefreshToken.find(accounts.refreshTokens.at(-1))).destroy();
    assert.equal(linkIn(await use(gate.url, ada)), link);
    await connect(ada.visitor);
    assert.equal((await use(gate.url, ada)).status, "done");
  });
}

test("a frozen person connects no account", async (context) => {
  const { gate, link } = await start(context);
  await command(gate, ["freeze", "--unseen", "--subject", "ada@example.com"]);
  assert.match((await new Visitor("ada").open(link)).page, /has frozen/);
  assert.deepEqual(JSON.parse(gate.dudufu("consents", "list", "--json")).consents, []);
});

test("an account goes only to the person at the browser that began", async (context) => {
  const { gate, issuer, agentOf, accounts, link, callback } = await start(context);
  const ada = await agentOf("ada");
  const bob = new Visitor("bob");
  const connected = () => JSON.parse(gate.dudufu("consents", "list", "--json")).consents.map((it) => it.subject);

  // Bob stops at each of the four addresses on the way, and hands it to Ada.
  for (const until of [`${issuer}/auth?`, `${gate.url}/console/connect?`, `${accounts.issuer}/auth?`, callback]) {
    const { url } = await bob.open(link, { until });
    assert.match((await ada.visitor.open(url)).page, /begun in another browser/);
  }
  assert.deepEqual(connected(), []);

  // The link that Ada's agent was given connects Bob's account for Bob.
  await bob.open(linkIn(await use(gate.url, ada)));
  assert.deepEqual(connected(), ["bob@example.com"]);
  assert.equal((await use(gate.url, ada)).reason.code, "consent_required");
});

test("three nodes use a refresh token once between them", async (context) => {
  const { gate, agentOf, accounts, connect } = await start(context);
  const nodes = [gate.url, await gate.addNode(), await gate.addNode()];
  const ada = await agentOf("ada");
  accounts.lifetime = 1;
  await connect(ada.visitor);
  accounts.lifetime = 3600;
  await sleep(1000);
  const replies = await Promise.all(Array.from({ length: 30 }, (_, index) => use(nodes[index % 3], ada)));
  assert.deepEqual(new Set(replies.map((reply) => reply.result?.user)), new Set(["ada"]));
  assert.equal(accounts.refreshes, 1);
});

test("a held call runs with its user's token, and waits while there is none", async (context) => {
  const { gate, agentOf, link, connect } = await start(context);
  const ada = await agentOf("ada");
  assert.equal((await use(gate.url, ada, "leave")).reason.code, "consent_required");
  await connect(ada.visitor);
  const { id } = await use(gate.url, ada, "leave");
  const DUDUFU_APPROVER_KEY = gate.dudufu("keys", "create", "--approver", "--subject", "grace");
  const approve = () => command(gate, ["approvals", "approve", id, "--json"], { DUDUFU_APPROVER_KEY });

  gate.dudufu("consents", "revoke", "ada@example.com");
  await assert.rejects(approve(), (error) => (error.stdout + error.stderr).includes(link));
  await connect(ada.visitor);
  assert.equal(JSON.parse((await approve()).stdout).result.user, "ada");
});

test("the sealing key rotates without a restart", async (context) => {
  const { gate, agentOf, connect } = await start(context);
  const [ada, bob] = [await agentOf("ada"), await agentOf("bob")];
  await connect(ada.visitor);
  await connect(bob.visitor);
  const next = newKey();
  await rewrite(gate, "sealing.key", `${next}\n${readFileSync(gate.env.SEALING_KEY_FILE)}`);
  assert.equal((await use(gate.url, ada)).status, "done");
  await rewrite(gate, "sealing.key", next);
  assert.equal((await use(gate.url, ada)).status, "done");
  assert.equal((await use(gate.url, bob)).reason.code, "consent_required");
});
