export const secretsCodes = {
  KEYCHAIN_LOCKED: "The system's keychain is locked, or did not answer in time.",
  KEYCHAIN_UNAVAILABLE: "The system's keychain is needed, and cannot be reached or refused a value.",
  SECRET_COMMAND_FAILED:
    "The command that a value is read from could not run, failed, printed nothing or took too long.",
};
