def run(inputs):
    """Takes the checked inputs as a dict, and returns a dict with the outputs of SKILL.md."""
    return {"greeting": f"Hello, {inputs['name']}!"}
