import { defaultSettings } from "../../formats/settings.ts";

// A private registry's workflows only say when to run. The jobs are those of this repository, at one version.

/** What a caller must grant: all that the jobs of the called workflow ask for, with the reason. */
const PERMISSIONS = {
  read: "contents: read",
  push: "contents: write # to push the branch of a pull request",
  pulls: "pull-requests: write # to open pull requests, and to comment on them",
  issues: "issues: write # for the issue of an entry in trouble",
  actions: "actions: read # to download what Check found",
  statuses: "statuses: write # for the required status",
  pages: "pages: write # to deploy the site, if PUBLISH_PAGES is true",
  identity: "id-token: write # to prove to Pages where the site came from",
};

interface ThinWorkflow {
  name: string;
  /** The `on:` block. */
  on: string;
  permissions: (keyof typeof PERMISSIONS)[];
  pushesToBranch?: boolean;
  /** It runs a pull request's own files, so a fork's run gets no secret. */
  runsForForks?: boolean;
  /** It installs packages that nobody has approved, which must not be able to depend on private ones. */
  installsAnyPackage?: boolean;
}

const daily = (cron: string): string => `on:\n  schedule:\n    - cron: "${cron}"\n  workflow_dispatch:`;

const WORKFLOWS: ThinWorkflow[] = [
  { name: "Check", on: "on:\n  pull_request:", permissions: ["read"], runsForForks: true },
  {
    name: "Report",
    on: "on: # zizmor: ignore[dangerous-triggers] it runs no file of the pull request\n  workflow_run:\n    workflows: [Check]\n    types: [completed]",
    permissions: ["actions", "read", "pulls", "statuses"],
  },
  {
    name: "Publish",
    on: "on:\n  push:\n    branches: [main]\n  workflow_dispatch:",
    permissions: ["read", "pages", "identity"],
    pushesToBranch: true,
  },
  {
    name: "Health",
    on: daily("17 3 * * *"),
    permissions: ["read", "issues", "pages", "identity"],
    pushesToBranch: true,
  },
  { name: "Bump", on: daily("43 9 * * *"), permissions: ["push", "pulls"] },
  // After the upstream's own Health run, which is what finds malware.
  { name: "Pull", on: daily("29 7 * * *"), permissions: ["push", "pulls"] },
  // Off until the variable INTAKE_SOURCE is set.
  {
    name: "Intake",
    on: daily("29 14 * * *"),
    permissions: ["read", "pulls"],
    pushesToBranch: true,
    installsAnyPackage: true,
  },
];

const HEADER = "# Written by `hive-mcp registry init`. `hive-mcp registry init . --upgrade` writes it again.";
const NOT_A_FORK = "github.event.pull_request.head.repo.full_name == github.repository";

function uses(path: string, ref: string): string {
  const isCommit = /^[0-9a-f]{40}$/.test(ref);
  const note = isCommit ? "" : " # zizmor: ignore[unpinned-uses] to pin a commit instead, give --ref";
  return `uses: ${defaultSettings.repository}/${path}@${ref}${note}`;
}

function workflowText(workflow: ThinWorkflow, ref: string): string {
  const { name, on, permissions, pushesToBranch, runsForForks, installsAnyPackage } = workflow;
  const id = name.toLowerCase();
  const passOn = (secret: string) =>
    `${secret}: \${{ ${runsForForks ? `${NOT_A_FORK} && secrets.${secret} || ''` : `secrets.${secret}`} }}`;
  const secrets = [
    ...(pushesToBranch ? ["PUBLISH_KEY"] : []),
    ...(installsAnyPackage ? [] : ["PACKAGES_NPMRC", "PACKAGES_UV_INDEX"]),
  ];
  return `${HEADER}
name: ${name}

${on}

permissions: {}

jobs:
  ${id}:
    ${uses(`.github/workflows/${id}.yml`, ref)}
    permissions:
      ${permissions.map((permission) => PERMISSIONS[permission]).join("\n      ")}
    secrets:
      ${secrets.map(passOn).join("\n      ")}
`;
}

/** Every called job starts with the action at this path, which it finds in the calling repository. */
const setupActionText = (ref: string): string => `${HEADER}
name: Set up
description: Installs hive-mcp for the jobs that the workflows call.

inputs:
  sandbox:
    description: Whether the job starts servers.
    default: "false"
  everything:
    description: Whether the job builds the site.
    default: "false"

runs:
  using: composite
  steps:
    - ${uses(".github/actions/setup", ref)}
      with:
        sandbox: \${{ inputs.sandbox }}
        everything: \${{ inputs.everything }}
`;

/** The files under `.github/`, by their paths. `ref` is a tag or a commit of this repository. */
export const workflowFiles = (ref: string): Record<string, string> => ({
  ".github/actions/setup/action.yml": setupActionText(ref),
  ...Object.fromEntries(
    WORKFLOWS.map((workflow) => [`.github/workflows/${workflow.name.toLowerCase()}.yml`, workflowText(workflow, ref)]),
  ),
});

export const isWrittenByInit = (text: string): boolean => text.startsWith(HEADER);
