// Apart from the rest, since it is slow to compile and seldom changes.
#include "driver/run_job.hpp"
#include "support/serialize.hpp"

namespace muster::driver {

std::string packJob(const Job& job) { return toBytes(job); }
Job unpackJob(std::string_view bytes) { return fromBytes<Job>(bytes); }
std::string packResult(const JobResult& result) { return toBytes(result); }
JobResult unpackResult(std::string_view bytes) { return fromBytes<JobResult>(bytes); }

} // namespace muster::driver
