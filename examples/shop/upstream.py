"""The shop's own API, as shop.yaml describes it. It knows nothing of agents, and prints each request it gets."""

import json
import sys
from dataclasses import asdict, dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Order:
    id: int
    item: str
    status: str
    total: Decimal
    refunded: Decimal = Decimal("0.00")


ORDERS = {
    "1001": Order(1001, "Espresso machine", "shipped", Decimal("480.00")),
    "1002": Order(1002, "Coffee beans, 1 kg", "shipped", Decimal("24.50")),
    "1003": Order(1003, "Milk jug", "paid", Decimal("18.00")),
}


def refund(order: Order, amount: Decimal) -> tuple[int, object]:
    if order.refunded + amount > order.total:
        return 409, {"error": f"only {order.total - order.refunded} is left to refund"}
    order.refunded += amount
    if order.refunded == order.total:
        order.status = "refunded"
    return 201, asdict(order)


class Shop(BaseHTTPRequestHandler):
    def route(self) -> tuple[int, object]:
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match self.command, url.path.split("/")[1:]:
            case "GET", ["orders"]:
                wanted = parse_qs(url.query).get("status")
                return 200, [asdict(order) for order in ORDERS.values() if not wanted or order.status in wanted]
            case "GET", ["orders", order_id] if order_id in ORDERS:
                return 200, asdict(ORDERS[order_id])
            case "POST", ["orders", order_id, "refunds"] if order_id in ORDERS:
                return refund(ORDERS[order_id], json.loads(body, parse_float=Decimal)["amount"])
            case "DELETE", ["orders", order_id] if order_id in ORDERS:
                del ORDERS[order_id]
                return 204, None
        return 404, {"error": "no such order"}

    def answer(self) -> None:
        status, reply = self.route()
        body = b"" if reply is None else json.dumps(reply, default=str).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = answer


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 9000), Shop).serve_forever()
