module collectives;

groupshared uint mailbox;

public uint broadcast(uint value, uint lane) {
    if (lane == 0) mailbox = value;
    GroupMemoryBarrierWithGroupSync();
    uint received = mailbox;
    GroupMemoryBarrierWithGroupSync();
    return received;
}

public uint broadcastWithoutWaiting(uint value, uint lane) {
    if (lane == 0) mailbox = value;
    return mailbox;
}
