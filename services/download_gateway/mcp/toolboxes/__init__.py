"""Each module here has `async def tools(caller, request) -> list[GatewayTool]`."""
