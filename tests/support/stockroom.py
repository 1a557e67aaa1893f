"""An MCP server with typed tools and examples, which makes it a skill without a parser."""

from tests.support.runs import Till

_ITEM = {"type": "string", "pattern": "^SKU-"}
_TOOLS = {
    "low_stock": ("read", {}, "List the items that are low in stock", "哪些物料库存不足"),
    "add_delivery": (
        "draft_write",
        {"sku": _ITEM, "quantity": {"type": "integer", "minimum": 1}},
        "Record a stockroom delivery of SKU-100",
        "登记物料 SKU-100 入库",
    ),
    "remove_item": (
        "approval_required",
        {"sku": _ITEM},
        "Delete SKU-100 from the stockroom",
        "删除物料 SKU-100",
    ),
}


class Stockroom(Till):
    """`paid` lists the arguments of its calls."""

    def install(self, stack):
        self.register(stack, description="The stockroom's items. 库房物料")
        review = stack.admin.client.capabilities.review
        review(self.name, reviewed=True)
        for name, (level, _, *examples) in _TOOLS.items():
            review(f"{self.name}__{name}", level=level, examples=examples)

    def _outcome(self, asked):
        if asked["method"] != "tools/list":
            return super()._outcome(asked)
        tools = [
            {
                "name": name,
                "description": name.replace("_", " ").capitalize(),
                "inputSchema": {"type": "object", "properties": fields, "required": [*fields]},
            }
            for name, (_, fields, *_) in _TOOLS.items()
        ]
        return {"result": {"tools": tools}}
