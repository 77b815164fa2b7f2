// Wraps the caller's last stage before the rasterizer, so that each vertex leaves with its record.
#define DECLARE(place, i) layout(location = place) out uvec4 record##i;
#define SEND(place, i) record##i = vertex[i];
EACH_SENT(DECLARE)

void emitVertex() {
  gather();
  EACH_SENT(SEND)
}

void main() {
  run();
  if (WRAPS_GEOMETRY == 0) emitVertex();
}
