# Runs what the book lacks at one scale, and proposes the new records as a pull request.
# This has never run on GitHub. book/guide/publishing.md gives the runner that it needs.
name: Campaign

on:
  workflow_dispatch:
    inputs:
      scale:
        description: The scale to run
        type: choice
        options: [gpu, cpu, paper]
        default: gpu

permissions:
  contents: write
  pull-requests: write

concurrency: campaign

jobs:
  campaign:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 1410 # the job's token lasts a day
    env:
      SCALE: ${{ inputs.scale }}
      SUMBOOK_DATA: ${{ vars.SUMBOOK_DATA }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: make env
      - name: Test on the GPU
        run: .venv/bin/pytest -m gpu
      - id: runs
        name: Run the campaign
        # 22 hours, which leaves time for the next step. A step's timeout-minutes is at most 360.
        run: timeout --kill-after 10m 22h make campaign SCALE="$SCALE" ARGS="--out '$HOME/sumbook-campaign'"
      - name: Propose the records, even if some runs failed
        if: ${{ !cancelled() && steps.runs.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: results/${{ inputs.scale }}-${{ github.run_id }}-${{ github.run_attempt }}
        run: |
          make readme
          git add book/results book/weights README.md
          if git diff --cached --quiet; then
            echo "There are no new records."
            exit 0
          fi
          git switch --create "$BRANCH"
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Publish the campaign's records at scale $SCALE"
          git push origin "$BRANCH"
          gh pr create --base "$GITHUB_REF_NAME" --head "$BRANCH" \
            --title "Publish the campaign's records at scale $SCALE" \
            --body "From $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
