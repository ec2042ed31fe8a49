import { blocksRunOnePackage, commandsAreKnownForms, installNamesPackages } from "./commands.ts";
import { containerGetsOnlyDeclared, mountsAreTheUsersChoice, variablesLeaveCodeAlone } from "./environment.ts";
import { examplesCanRun, examplesNameTools, exampleTextArrivesWhole } from "./examples.ts";
import { hiveRangeIsOrdered } from "./hive.ts";
import {
  nameEqualsFolder,
  nameIsNotReserved,
  permissionsAreSeen,
  replacedIsDeprecated,
  replacementExists,
} from "./identity.ts";
import { licenseIsSpdx } from "./license.ts";
import { credentialsAreUnique, credentialsShadowNothing, toolsAreUnique } from "./lists.ts";
import { blockedHostsAreNotNeeded, filesAreSound, hostsAreSound, permissionsCanBeEnforced } from "./permissions.ts";
import type { Rule } from "./rule.ts";
import { noSecretIsWritten, secretsHaveNoDefault } from "./secrets.ts";
import {
  defaultsArriveWhole,
  launchTextArrivesWhole,
  localServersHaveAnAddress,
  optionalValuesCanBeLeftOut,
} from "./templates.ts";
import {
  blocksAreSupported,
  defaultIsSupported,
  oauthIsRemote,
  transportsHaveBlocks,
  urlsAreSound,
} from "./transports.ts";
import { categoriesAreKnown, tagsAreKnown, triggersAreKnown } from "./vocabulary.ts";
import { wordingHidesNothing } from "./wording.ts";

/** The rules that need only the manifest and its context. */
export const RULES: Rule[] = [
  nameEqualsFolder,
  nameIsNotReserved,
  replacementExists,
  replacedIsDeprecated,
  permissionsAreSeen,
  licenseIsSpdx,
  tagsAreKnown,
  categoriesAreKnown,
  triggersAreKnown,
  toolsAreUnique,
  credentialsAreUnique,
  credentialsShadowNothing,
  hiveRangeIsOrdered,
  defaultIsSupported,
  transportsHaveBlocks,
  blocksAreSupported,
  urlsAreSound,
  oauthIsRemote,
  installNamesPackages,
  commandsAreKnownForms,
  blocksRunOnePackage,
  variablesLeaveCodeAlone,
  containerGetsOnlyDeclared,
  mountsAreTheUsersChoice,
  launchTextArrivesWhole,
  defaultsArriveWhole,
  optionalValuesCanBeLeftOut,
  localServersHaveAnAddress,
  permissionsCanBeEnforced,
  hostsAreSound,
  blockedHostsAreNotNeeded,
  filesAreSound,
  examplesCanRun,
  examplesNameTools,
  exampleTextArrivesWhole,
  noSecretIsWritten,
  secretsHaveNoDefault,
  wordingHidesNothing,
];
