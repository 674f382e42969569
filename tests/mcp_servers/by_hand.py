"""An MCP server of the older protocol, which starts at once and can misbehave: by_hand.py [NUMBER OF TOOLS]."""

import json
import os
import sys
import time

NAMES = ["pid", "hang", "die", *(f"tool_{n}" for n in range(int(sys.argv[1]) if sys.argv[1:] else 0))]
PAGE = 2


def answer(method, params):
    if method == "initialize":
        about = {"name": "by hand", "version": "1"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "tools/list":
        at = int(params.get("cursor", 0))
        page = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES[at : at + PAGE]]
        return {"result": {"tools": page} | ({"nextCursor": str(at + PAGE)} if NAMES[at + PAGE :] else {})}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "Method not found"}}
    if params["name"] == "die":
        sys.exit("Out of luck.")
    if params["name"] == "hang":
        time.sleep(600)
    return {"result": {"content": [{"type": "text", "text": str(os.getpid())}]}}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
