// No return may make an unreachable merge block reachable.
// has 0: OpFunctionCall
#version 450
layout(binding = 0) buffer Data { int data[]; };
int search(int i) {
    for (;; --i)
        for (int k = 0; k < data[1]; ++k)
            if (data[k] > i) return k;
}
int pick(int i) {
    switch (i) {
    case 0:
        switch (data[3]) {
        case 1: return 4;
        case 2: data[4] = 1; break;
        }
        return 2;
    default: return i + 1;
    }
}
void main() {
    for (int i = 0; i < data[0]; i = search(pick(i))) data[2] += i;
}
