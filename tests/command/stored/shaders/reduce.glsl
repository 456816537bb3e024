void reduce(uint n) {
    for (uint i = 0; i < n; i++) barrier();
}
