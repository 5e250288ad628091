"""A budget alert."""

from __future__ import annotations

from typing import TYPE_CHECKING

from constructs_lib.part import Part
from constructs_lib.site import Site
from gkestack import spec

if TYPE_CHECKING:
    from constructs_lib.bindings.types import BillingBudget


class Budget(Part):
    """A monthly budget for the Site's project, which alerts by email."""

    def __init__(self, site: Site, settings: spec.Budget | None = None) -> None:
        super().__init__(site, ("budget",), settings)
        budget = self._env.budget
        assert budget, "a Budget needs its settings"
        channels = [self._add_channel(email) for email in dict.fromkeys(budget.emails)]
        fixed = {"specified_amount": {"units": str(budget.amount)}}
        attributes = {
            "billing_account": budget.billing_account,
            "display_name": budget.name,
            "budget_filter": {"projects": [f"projects/{site.project_number}"]},
            "amount": {"last_period_amount": True} if budget.amount is None else fixed,
            "threshold_rules": [
                {"threshold_percent": percent / 100, "spend_basis": basis}
                for percent in budget.alert_percents
                for basis in ("CURRENT_SPEND", "FORECASTED_SPEND")
            ],
            "all_updates_rule": {"monitoring_notification_channels": channels} if channels else None,
        }
        # The provider cannot update one kind of amount to the other, so each has an address of its own.
        name = f"{budget.name}-last-month" if budget.amount is None else budget.name
        self.resource: BillingBudget = self._add(
            "google_billing_budget", name, attributes, budget, main=True, after=site.api("billingbudgets")
        )

    def _add_channel(self, email: str) -> str:
        attributes = {
            "project": self._env.project,
            "display_name": f"Budget of {self._env.name}",
            "type": "email",
            "labels": {"email_address": email},
        }
        channel = self._add(
            "google_monitoring_notification_channel", email, attributes, after=self._site.api("monitoring")
        )
        return str(channel.id)
