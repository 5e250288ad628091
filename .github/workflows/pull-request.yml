# Says what a pull request destroys, restarts and costs.
# GitHub checks out the pull request merged into its base, so HEAD^1 is the base.
name: Pull request
on: pull_request
permissions: {}
# One run at a time, so that an older report never overwrites a newer one.
concurrency:
  group: review-${{ github.ref }}
  cancel-in-progress: false

jobs:
  # Needs no credentials, so it serves forks too.
  review:
    runs-on: ubuntu-24.04
    permissions: {contents: read}
    outputs:
      report: ${{ steps.review.outputs.report }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false, fetch-depth: 2}
      - id: setup
        run: make setup
      - run: .venv/bin/gkestack check --format github
      # Also after a failed check: the review explains an edit that synth refuses.
      - id: review
        if: ${{ !cancelled() && steps.setup.outcome == 'success' }}
        run: .venv/bin/gkestack ci review --base 'HEAD^1'

  diff:
    if: vars.GKESTACK_IDENTITY_PROVIDER != '' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    # Here the identity token opens the read-only account alone. It writes nothing on GitHub.
    permissions: {contents: read, id-token: write}
    outputs:
      report: ${{ steps.diff.outputs.report }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false, fetch-depth: 2}
      - run: make setup
      - uses: google-github-actions/auth@7c6bc770dae815cd3e89ee6cdf493a5fab2cc093 # v3.0.0
        with:
          workload_identity_provider: ${{ vars.GKESTACK_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GKESTACK_DIFF_ACCOUNT }}
      - id: diff
        run: .venv/bin/gkestack ci diff --base 'HEAD^1'

  # The one job that can write. It runs a script of the default branch, and nothing of the pull request.
  comment:
    needs: [review, diff]
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github
      # The script is missing only until these workflows are merged.
      - if: hashFiles('.github/workflows/comment.py') != ''
        run: python3 -I .github/workflows/comment.py
        env:
          GITHUB_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ needs.diff.result == 'skipped' && needs.review.outputs.report || needs.diff.outputs.report }}
