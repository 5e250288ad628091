"""What a stack costs each month at list prices, and the quota that it needs."""

from gkestack.cost.amount import Amount
from gkestack.cost.quotas import quota_needed
from gkestack.cost.stack import Estimate, Item, estimate

__all__ = ["Amount", "Estimate", "Item", "estimate", "quota_needed"]
