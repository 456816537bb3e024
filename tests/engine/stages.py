"""Small GLSL stages, for the tests of --pipeline."""

LAYOUTS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;",
    "task": "#extension GL_EXT_mesh_shader : require",
    "mesh": "#extension GL_EXT_mesh_shader : require\nlayout(triangles, max_vertices = 3, max_primitives = 1) out;",
    "frag": "#extension GL_EXT_mesh_shader : enable\nlayout(location = 0) out vec4 colour;",
}


def stage(extension: str, declarations: str = "", body: str = "") -> str:
    """`@2` is short for `layout(location = 2)`, and `@2.1` adds a component."""
    words = []
    for word in declarations.split(" "):
        location, _, component = word[1:].partition(".")
        words.append(f"layout(location = {location}{f', component = {component}' if component else ''})" if word.startswith("@") else word)
    return f"#version 460\n{LAYOUTS.get(extension, '')}\n{' '.join(words)}\nvoid main() {{ {body} }}\n"
