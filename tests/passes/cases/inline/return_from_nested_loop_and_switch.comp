// A break leaves one loop, so each merge block on the way out tests a flag.
// has 0: OpFunctionCall
// has 2: OpPhi %bool
// has 0: OpVariable %_ptr_Function
#version 460
layout(binding = 0) buffer Data { int data[]; };
int f() {
    for (int i = 0; i < data[0]; ++i)
        for (int j = 0; j < data[1]; ++j)
            switch (data[i + j]) { case 3: return j; default: break; }
    return -1;
}
void main() { data[2] = f(); }
