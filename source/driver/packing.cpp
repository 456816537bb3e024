// Apart from the rest, since it is slow to compile and seldom changes.
#include "driver/run_job.hpp"
#include "driver/server/messages.hpp"
#include "support/serialize.hpp"

namespace muster::driver {

std::string packJob(const Job& job) { return toBytes(job); }
Job unpackJob(std::string_view bytes) { return fromBytes<Job>(bytes); }
std::string packResult(const JobResult& result) { return toBytes(result); }
JobResult unpackResult(std::string_view bytes) { return fromBytes<JobResult>(bytes); }

std::string packTranslationRequest(const TranslationRequest& request) { return toBytes(request); }
TranslationRequest unpackTranslationRequest(std::string_view bytes) { return fromBytes<TranslationRequest>(bytes); }
std::string packTranslationResponse(const TranslationResponse& response) { return toBytes(response); }
TranslationResponse unpackTranslationResponse(std::string_view bytes) { return fromBytes<TranslationResponse>(bytes); }

} // namespace muster::driver
