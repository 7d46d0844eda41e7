"""A SearXNG that always finds one page, and an API that times out on small refunds."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

PORT = int(sys.argv[1])


class Mock(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = {"url": f"http://127.0.0.1:{PORT}/", "title": "Plumbers", "content": "Most plumbers come the same day."}
        self.reply(200, {"results": [page]})

    def do_POST(self) -> None:
        refund = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(201 if refund["amount"] > 100 else 504, {})

    def reply(self, status: int, document: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


HTTPServer(("127.0.0.1", PORT), Mock).serve_forever()
