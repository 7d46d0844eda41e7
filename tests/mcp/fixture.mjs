// Stands on both sides of the gate for the conformance suite: it is the API behind the suite's fixture tools, and it
// adds the key that the suite has no option to send. Every other header passes as it came.

import { createServer, request } from "node:http";

const { GATE, DUDUFU_KEY, FIXTURE_PORT } = process.env;

createServer((incoming, outgoing) => {
  if (incoming.url?.startsWith("/api/")) {
    const fails = incoming.url === "/api/error";
    outgoing.writeHead(fails ? 500 : 200, { "content-type": "text/plain" }).end(fails ? "It failed." : "Some text.");
    return;
  }
  const headers = [...incoming.rawHeaders, "authorization", `Bearer ${DUDUFU_KEY}`];
  const forwarded = request(`${GATE}${incoming.url}`, { method: incoming.method, headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
  });
  incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
}).listen(Number(FIXTURE_PORT), "127.0.0.1");
