# Fails, with a report in the job's summary, when what runs differs from the default branch.
name: Drift
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
permissions: {}

jobs:
  drift:
    if: vars.GKESTACK_IDENTITY_PROVIDER != ''
    runs-on: ubuntu-24.04
    permissions: {contents: read, id-token: write}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - run: make setup
      - uses: google-github-actions/auth@7c6bc770dae815cd3e89ee6cdf493a5fab2cc093 # v3.0.0
        with:
          workload_identity_provider: ${{ vars.GKESTACK_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GKESTACK_DIFF_ACCOUNT }}
      - run: .venv/bin/gkestack ci drift
