# The fallback: publishes whatever the Worker has left undone. Runs may overlap; the ledger keeps them apart.
name: Pressline

on:
  # Off the hour, when GitHub delays and drops the most schedules.
  schedule:
    - cron: "37 * * * *"
  # A schedule can run hours late, so a push is watched as well.
  push:
    branches: [main]
    paths: ["drafts/**", pressline.yaml]
  workflow_dispatch:
    inputs:
      post:
        description: One post to try again, by its path or slug
        type: string
        required: false
      retry_dead:
        description: Try every dead job again
        type: boolean
        default: false
      now:
        description: Do not wait for the Worker
        type: boolean
        default: true

permissions: {}

jobs:
  sweep:
    name: Sweep
    # Skipped until PRESSLINE_SOURCE is set. A run costs a private repository a billed minute or two, so there a push
    # starts one only if the variable PRESSLINE_ON_PUSH is "true".
    if: >-
      vars.PRESSLINE_SOURCE != '' &&
      (github.event_name != 'push' || !github.event.repository.private || vars.PRESSLINE_ON_PUSH == 'true')
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      # The drafts are read through the API, so only Pressline's own files are fetched.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout-cone-mode: false
          sparse-checkout: |
            /pressline.yaml
            /.pressline/
            *.whl

      - name: Install Pressline
        env:
          PRESSLINE_SOURCE: ${{ vars.PRESSLINE_SOURCE }}
          PRESSLINE_VERSIONS: ${{ vars.PRESSLINE_VERSIONS }}
        # Pressline is on no package index: a bare name would install a stranger's package beside the secrets.
        run: |
          pinned='^(pressline *@ *)?git\+[^ ]+@[0-9a-f]{40}$|^[^ ]+\.whl$'
          if [[ ! $PRESSLINE_SOURCE =~ $pinned ]]; then
            echo "::error::Set the variable PRESSLINE_SOURCE to git+URL@COMMIT, or to the path of a wheel in this repository."
            exit 2
          fi
          python3 -m venv "$RUNNER_TEMP/pressline"
          tr ' ' '\n' <<< "$PRESSLINE_VERSIONS" > "$RUNNER_TEMP/versions.txt"
          options=(--quiet --disable-pip-version-check --no-compile --constraint "$RUNNER_TEMP/versions.txt")
          if ! "$RUNNER_TEMP/pressline/bin/pip" install "${options[@]}" -- "$PRESSLINE_SOURCE"; then
            echo "::error::Pressline could not be installed. If PRESSLINE_SOURCE names a wheel, commit and push that file."
            exit 1
          fi

      - name: Sweep
        env:
          POST: ${{ inputs.post }}
          RETRY_DEAD: ${{ inputs.retry_dead }}
          NOW: ${{ inputs.now }}
          PRESSLINE_REPO: ${{ github.repository }}
          PRESSLINE_BRANCH: ${{ vars.PRESSLINE_BRANCH }}
          PRESSLINE_D1_ID: ${{ vars.PRESSLINE_D1_ID }}
          CLOUDFLARE_ACCOUNT_ID: ${{ vars.PRESSLINE_D1_ACCOUNT_ID }}
          CLOUDFLARE_API_TOKEN: ${{ secrets.PRESSLINE_D1_TOKEN }}
          # The Worker's token, since a commit made with GITHUB_TOKEN would start no build of the site.
          PRESSLINE_GITHUB_TOKEN: ${{ secrets.PRESSLINE_GITHUB_TOKEN }}
          PRESSLINE_ALERT_URL: ${{ secrets.PRESSLINE_ALERT_URL }}
          # Each destination's secrets, by name: PRESSLINE_<NAME>_URL, _TOKEN and _USER.
        run: |
          options=()
          if [[ -n $POST ]]; then options+=("--post=$POST"); fi
          if [[ $RETRY_DEAD == true ]]; then options+=(--retry-dead); fi
          if [[ $NOW == true ]]; then options+=(--now); fi
          "$RUNNER_TEMP/pressline/bin/pressline" sweep "${options[@]}"
