// Short arms become selects; a division or a buffer load isn't run ahead of its guard.
// flags: -O
// has 1: OpSelect %
// has 2: OpSelectionMerge
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() {
    int x = data[0];
    if (x > 9) x -= 3;
    if (x != 0) x = 100 / x;
    if (x < 8) x = data[x];
    data[1] = x;
}
