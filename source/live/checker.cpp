#include "live/checker.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

namespace muster::live {
namespace {

/// An application names a pipeline once the driver has made it, which often takes longer than the check.
constexpr std::chrono::seconds waitForName{1};
constexpr std::chrono::seconds pulseInterval{1};

bool hasWorkgroups(uint32_t stage) {
    return std::ranges::count(std::initializer_list<Stage>{Stage::Compute, Stage::Task, Stage::Mesh},
                              static_cast<Stage>(stage)) != 0;
}

/// Equal for shaders that differ only in their names.
std::string keyOf(Shader shader) {
    shader.moduleName.clear();
    std::ranges::sort(shader.constants, {}, &Constant::id);
    return contentHash(encode(Request{.shader = std::move(shader)})).substr(0, 16);
}

} // namespace

Checker::Checker(SharedFolder shared, CheckerOptions chosen, const std::function<void()>& onWork)
    : folder(std::move(shared)), settings(std::move(chosen)), checking(settings.pool, onWork),
      optimizing(settings.pool, onWork) {}

std::vector<News> Checker::advance(bool programHasEnded) {
    for (const std::string& path : entriesBelow(folder.requests()))
        clients.try_emplace(fileName(path), Client{fileName(path), LogReader(path)});
    for (auto& [name, client] : clients)
        for (const std::string& line : client.requests.newLines())
            if (auto request = decode<Request>(line)) take(client, std::move(*request));
    optimizing.collect();
    checking.collect();

    const auto now = Clock::now();
    std::vector<News> news;
    std::erase_if(usesOfDoneChecks, [&](const Use& use) {
        const bool isDue =
            programHasEnded || use.client->hasEnded || !use.client->flushes.empty() || now - use.time > waitForName;
        if (isDue) tell(use, news);
        return isDue;
    });
    for (auto& [name, client] : clients) {
        for (auto& flushes = client.flushes;
             !flushes.empty() && (client.untold.empty() || *client.untold.begin() > flushes.front().first);
             flushes.pop_front())
            reply(client, {.id = flushes.front().second});
        if ((!client.flushes.empty() || client.awaitedModules != 0) && now - client.lastPulse > pulseInterval) {
            reply(client, {.kind = Reply::Kind::Pulse});
            client.lastPulse = now;
        }
    }
    // A suite of tests makes thousands of instances.
    std::erase_if(clients, [&](const auto& each) {
        const Client& client = each.second;
        if (!client.hasEnded || !client.untold.empty() || client.awaitedModules != 0) return false;
        removeFile(folder.requests(client.name));
        removeFile(folder.replies(client.name));
        return true;
    });
    return news;
}

void Checker::take(Client& client, Request request) {
    using Kind = Request::Kind;
    const uint64_t count = ++client.requestCount;
    ++changeCount;
    client.hasEnded |= request.kind == Kind::End;
    if (request.kind == Kind::Flush) client.flushes.emplace_back(count, request.id);
    if (request.kind == Kind::Name && !request.name.empty())
        for (auto [at, end] = client.checksOfObjects.equal_range(request.object); at != end; ++at)
            checks[at->second].names.insert(request.name);
    if (request.kind != Kind::Check && request.kind != Kind::CheckAndOptimize) return;

    Shader& shader = request.shader;
    ++shaderCount;
    if (shader.module.empty()) {
        ++shadersWithoutCode;
        return;
    }
    // No rule for the other stages asks how large a subgroup is.
    if (!hasWorkgroups(shader.stage)) shader.subgroupSizes.clear();
    const std::string key = keyOf(shader);
    const size_t check = findOrStartCheck(shader, key);
    if (!shader.moduleName.empty()) checks[check].names.insert(shader.moduleName);
    client.checksOfObjects.emplace(request.object, check);
    client.untold.insert(count);
    const Use use{&client, count, check, Clock::now()};
    if (checks[check].outcome)
        usesOfDoneChecks.push_back(use);
    else
        usesOfOpenChecks.emplace(check, use);
    if (request.kind == Kind::CheckAndOptimize) optimize(client, request.id, check, key);
}

driver::Job Checker::jobFor(const Check& check) const {
    return {.units = {{.inputs = {{.path = check.input, .language = Language::Spirv}},
                       .options = settings.options,
                       .goal = driver::Unit::Goal::Check}}};
}

ShaderTask Checker::taskFor(const Check& check) const {
    driver::Job job = jobFor(check);
    if (settings.baseline != nullptr) settings.baseline->applyTo(job);
    return {.shader = check.shader, .folder = folder, .input = check.input, .options = std::move(job.units[0].options)};
}

size_t Checker::findOrStartCheck(const Shader& shader, const std::string& key) {
    const auto [known, isNew] = checksByKey.try_emplace(key, checks.size());
    const size_t index = known->second;
    if (!isNew) return index;
    const std::string name = shader.moduleName.empty() ? "module " + shader.module : shader.moduleName;
    ShaderTask task = taskFor(checks.emplace_back(Check{shader, "<" + name + ">"}));
    if (!settings.dumpFolder.empty())
        task.dumpTo = joinPath(settings.dumpFolder, fmt::format("{}-{}", shader.module, key.substr(0, 8)));
    checking.add(std::move(task), [this, index](ShaderOutcome outcome) {
        const Result& result = checks[index].outcome.emplace(std::move(outcome)).result;
        worst = std::max(worst, result.status);
        ++changeCount;
        // An application's other shaders are worth a baseline, even if it has one that can't be checked.
        if (settings.baseline != nullptr && result.status <= Status::Findings)
            settings.baseline->record(jobFor(checks[index]), result);
        for (auto [at, end] = usesOfOpenChecks.equal_range(index); at != end; ++at)
            usesOfDoneChecks.push_back(at->second);
        usesOfOpenChecks.erase(index);
    });
    return index;
}

void Checker::optimize(Client& client, uint64_t id, size_t check, const std::string& key) {
    const auto [known, isNew] = optimizations.try_emplace(key);
    Optimization& optimization = known->second;
    optimization.requests.emplace_back(&client, id);
    ++client.awaitedModules;
    if (optimization.isDone) answer(optimization);
    if (!isNew) return;
    ShaderTask task = taskFor(checks[check]);
    task.optimizes = true;
    optimizing.add(std::move(task), [this, &optimization](ShaderOutcome outcome) {
        optimization.isDone = true;
        optimization.module = std::move(outcome.optimizedModule);
        answer(optimization);
    });
}

void Checker::answer(Optimization& optimization) {
    for (const auto& [client, id] : std::exchange(optimization.requests, {})) {
        reply(*client, {.id = id, .text = optimization.module});
        --client->awaitedModules;
        shadersOptimized += optimization.module.empty() ? 0 : 1;
        ++changeCount;
    }
}

void Checker::tell(const Use& use, std::vector<News>& news) {
    const Check& check = checks[use.check];
    const std::vector<Source>& sources = check.outcome.value().sources;
    if (std::vector<Diagnostic> fresh = announced.newIn(check); !fresh.empty())
        news.push_back({std::move(fresh), sources});
    for (const Diagnostic& finding : use.client->told.newIn(check)) {
        if (!isFinding(finding) || isAccepted(finding)) continue;
        for (const Source& source : sources) renderer.addSource(source.path, source.contents.value_or(""));
        reply(*use.client, {.kind = finding.severity == Severity::Error ? Reply::Kind::Error : Reply::Kind::Warning,
                            .rule = finding.rule,
                            .text = std::string(trim(renderer.render(finding)))});
    }
    use.client->untold.erase(use.count);
}

void Checker::reply(const Client& client, const Reply& message) const {
    // If this fails, the layer notices the silence.
    if (!client.hasEnded) appendToLog(folder.replies(client.name), encode(message));
}

Report Checker::report() const {
    Report all = reportOf(checks);
    const auto isOpen = [](const Check& check) { return !check.outcome; };
    all.run = Report::Run{.shaders = shaderCount,
                          .withoutCode = shadersWithoutCode,
                          .unfinished = static_cast<size_t>(std::ranges::count_if(checks, isOpen)),
                          .optimized = shadersOptimized};
    return all;
}

} // namespace muster::live
