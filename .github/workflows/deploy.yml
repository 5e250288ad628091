# On the default branch: a diff of every environment, then a deploy of each that differs, in order.
name: Deploy
on:
  push:
    branches: ["**"] # This filter cannot say "the default branch", so the first job does.
  workflow_dispatch:
permissions: {}
# A newer run waits: stopping Terraform midway can leave the state locked.
concurrency:
  group: deploy-${{ github.ref }}
  cancel-in-progress: false

jobs:
  diff:
    if: >-
      vars.GKESTACK_IDENTITY_PROVIDER != '' &&
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-24.04
    permissions: {contents: read, id-token: write}
    outputs:
      pending: ${{ steps.diff.outputs.pending }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - run: make setup
      - uses: google-github-actions/auth@7c6bc770dae815cd3e89ee6cdf493a5fab2cc093 # v3.0.0
        with:
          workload_identity_provider: ${{ vars.GKESTACK_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GKESTACK_DIFF_ACCOUNT }}
      - id: diff
        run: .venv/bin/gkestack ci diff

  deploy:
    needs: diff
    if: needs.diff.outputs.pending != '[]'
    strategy:
      max-parallel: 1
      fail-fast: true
      matrix:
        stack: ${{ fromJSON(needs.diff.outputs.pending) }}
    environment: ${{ matrix.stack }}
    runs-on: ubuntu-24.04
    permissions: {contents: read, id-token: write}
    steps:
      - if: vars.GKESTACK_DEPLOY_ACCOUNT == ''
        run: |
          echo "::error::This environment has no deploy account. Deploy the bootstrap, and run its github_setup output."
          exit 1
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - run: make setup
      - uses: google-github-actions/auth@7c6bc770dae815cd3e89ee6cdf493a5fab2cc093 # v3.0.0
        with:
          workload_identity_provider: ${{ vars.GKESTACK_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GKESTACK_DEPLOY_ACCOUNT }}
      # With exec, a cancellation reaches gkestack, which lets Terraform save and unlock the state.
      - run: exec .venv/bin/gkestack ci deploy "$STACK"
        env:
          STACK: ${{ matrix.stack }}
