-- A small Nsight Systems export, as a seed.
PRAGMA page_size = 512;
CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'void gemm<(int)4>(float *)'), (2, 'cudaGraphLaunch_v10000');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, correlationId, globalPid, deviceId, streamId, demangledName,
    gridX, gridY, gridZ, graphNodeId);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (900, 990, 5, 16777216, 0, 7, 1, 8, 1, 1, 3);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, correlationId, globalPid, deviceId, streamId, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (995, 999, 5, 16777216, 0, 7, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, correlationId, globalTid, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 110, 5, 16777217, 2);
CREATE TABLE NVTX_EVENTS(start, end, text, globalTid, eventType);
INSERT INTO NVTX_EVENTS VALUES (10, 200, 'step 1', 16777217, 59),
    (20, 150, 'aten::mm, seq = 1, op_id = 2, sizes = [[2, 3], [3, 4]]', 16777217, 59);
