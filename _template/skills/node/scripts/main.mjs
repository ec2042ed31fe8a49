/** Takes the checked inputs as an object, and returns an object with the outputs of SKILL.md. It may be async. */
export function run({ name }) {
  return { greeting: `Hello, ${name}!` };
}
