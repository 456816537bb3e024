#include "tools/layer/client.hpp"

#include "support/files.hpp"
#include "support/os.hpp"
#include "tools/layer/companion.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <thread>
#include <utility>

namespace muster::layer {
namespace {

using namespace std::chrono_literals;

/// muster sends a pulse every second to a client that waits.
constexpr auto longestSilence = 10s;

live::SharedFolder startOwnMuster() {
    const std::string program =
        joinPath(folderOf(folderOf(folderOf(os::ownPath()))), os::programFileName("bin/muster"));
    live::SharedFolder folder = live::SharedFolder::create();
    startCompanion(program, {live::startFlag, folder.path});
    if (isFile(folder.settings())) return folder;
    folder.remove();
    throw std::runtime_error("'" + program + "' did not start");
}

live::SharedFolder findMuster() {
    live::SharedFolder ofRun{os::environmentVariable(live::folderVariable)};
    if (!ofRun.path.empty() && isFile(ofRun.settings())) return ofRun;
    // One serves all instances of the process. That is why the layer's library is never unloaded.
    static const auto* const own = new live::SharedFolder(startOwnMuster());
    return *own;
}

} // namespace

Client::Client()
    : folder(findMuster()), chosen(live::decode<live::LayerSettings>(readFile(folder.settings())).value()),
      replies(folder.replies(name)) {}

Client::~Client() {
    try {
        if (lastNumber != 0) send({.kind = live::Request::Kind::End});
    } catch (const std::exception& error) {
        giveUp(error.what());
    }
}

void Client::giveUp(std::string_view reason) noexcept {
    if (isLost.exchange(true)) return;
    std::fprintf(stderr, "muster: warning: %.*s; later shaders are not checked\n", static_cast<int>(reason.size()),
                 reason.data());
}

std::string Client::loadModule(const std::string& hash) const { return readFile(folder.module(hash)); }

uint64_t Client::send(live::Request request) {
    request.id = newNumber();
    const std::string line = live::encode(request);
    const std::lock_guard lock(mutex);
    if (!isLost && !live::appendToLog(folder.requests(name), line)) giveUp("cannot write to " + folder.path);
    return request.id;
}

void Client::readReplies() {
    for (const std::string& line : replies.newLines()) {
        ++replyCount;
        isSilent = false;
        auto reply = live::decode<live::Reply>(line);
        if (!reply || reply->kind == live::Reply::Kind::Pulse) continue;
        if (reply->kind == live::Reply::Kind::Answer)
            answers[reply->id] = std::move(reply->text);
        else
            findings.push_back(std::move(*reply));
    }
}

std::string Client::awaitAnswer(uint64_t id, Clock::time_point deadline) {
    // These add up the pauses, and leave out the time for which the application was stopped, as in a debugger.
    Clock::duration waited{};
    Clock::duration silence{};
    for (uint64_t heard = 0; !isLost && Clock::now() < deadline;) {
        {
            const std::lock_guard lock(mutex);
            readReplies();
            if (auto answer = answers.extract(id)) return std::move(answer.mapped());
            if (std::exchange(heard, replyCount) != replyCount) silence = {};
            if (silence > longestSilence && !std::exchange(isSilent, true))
                std::fputs("muster: warning: the muster process does not answer; going on without it\n", stderr);
            if (isSilent) break;
        }
        // Sleeping for a share of the time so far adds no more than that share.
        const auto pause = std::clamp<Clock::duration>(waited / 8, 100us, 20ms);
        std::this_thread::sleep_for(pause);
        waited += pause;
        silence += pause;
    }
    return {};
}

std::vector<live::Reply> Client::takeFindings() {
    const std::lock_guard lock(mutex);
    readReplies();
    return std::exchange(findings, {});
}

} // namespace muster::layer
