"""The official Python client against the example shop, in both generations of the protocol."""

import asyncio
import json
import os
import unittest

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

GATE, KEY = os.environ["GATE"], os.environ["DUDUFU_KEY"]
VERSIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


def bearing(key):
    return httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60)


class Shop(unittest.IsolatedAsyncioTestCase):
    async def test_over_http(self):
        for mode in VERSIONS:
            async with bearing(KEY) as http:
                await self.work_in_the_shop(streamable_http_client(f"{GATE}/mcp/support", http_client=http), mode)

    async def test_over_stdio(self):
        args = ["mcp", "--route", "support", "--config", os.environ["CONFIG"]]
        server = StdioServerParameters(command=os.environ["DUDUFU"], args=args, env={"DUDUFU_KEY": KEY})
        for mode in VERSIONS:
            await self.work_in_the_shop(server, mode)

    async def work_in_the_shop(self, server, mode):
        async with Client(server, mode=mode) as client, bearing(os.environ["APPROVER_KEY"]) as approver:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.is_error, json.loads(result.content[0].text)

            self.assertEqual(client.protocol_version, VERSIONS[mode])
            names = {tool.name for tool in (await client.list_tools()).tools}
            self.assertEqual(names, {"create_refund", "dudufu_status", "get_order", "list_orders"})
            _, order = await call("get_order", order_id=1002)
            self.assertEqual(order["total"], "24.50")

            is_error, refused = await call("delete_order", order_id=1002)
            self.assertEqual((is_error, refused["status"]), (True, "refused"))

            is_error, held = await call("create_refund", order_id=1001, amount=100.01, reason="Dented")
            self.assertEqual((is_error, held["status"]), (False, "held"))
            approving = approver.post(f"{GATE}/v1/approvals/{held['id']}/approve")
            (_, outcome), _ = await asyncio.gather(call("dudufu_status", id=held["id"]), approving)
            self.assertEqual(outcome["id"], 1001)
