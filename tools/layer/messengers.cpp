#include "tools/layer/objects.hpp"

#include <chrono>

namespace muster::layer {
namespace {

constexpr std::chrono::milliseconds deliveryInterval{20};
/// A short program ends before its checks do. A slow check must not hold it up, and still reaches standard error.
constexpr std::chrono::seconds lastWait{2};

} // namespace

void Instance::addMessenger(VkDebugUtilsMessengerEXT messenger,
                            const VkDebugUtilsMessengerCreateInfoEXT& info) noexcept {
    if ((info.messageType & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT) == 0) return;
    attempt([&](Client&) {
        const std::lock_guard lock(messengersMutex);
        messengers[messenger] = info;
        hasMessengers = true;
    });
}

void Instance::removeMessenger(VkDebugUtilsMessengerEXT messenger) noexcept {
    if (!hasMessengers) return;
    attempt([&](Client& muster) {
        muster.awaitAnswer(muster.send({.kind = live::Request::Kind::Flush}), Client::Clock::now() + lastWait);
    });
    deliverFindings();
    const std::lock_guard lock(messengersMutex);
    messengers.erase(messenger);
    hasMessengers = !messengers.empty();
}

void Instance::deliverFindings() noexcept {
    if (!hasMessengers) return;
    attempt([&](Client& muster) {
        const std::lock_guard lock(messengersMutex);
        for (const live::Reply& finding : muster.takeFindings()) {
            const auto severity = finding.kind == live::Reply::Kind::Error
                                      ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
                                      : VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
            const std::string name = "muster-" + finding.rule;
            const VkDebugUtilsMessengerCallbackDataEXT data{
                .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                .pMessageIdName = name.c_str(),
                .pMessage = finding.text.c_str()};
            for (const auto& [messenger, info] : messengers)
                if ((info.messageSeverity & severity) != 0)
                    info.pfnUserCallback(severity, VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, &data,
                                         info.pUserData);
        }
    });
}

void Instance::deliverFindingsNowAndThen() noexcept {
    if (!hasMessengers) return;
    const auto now = Client::Clock::now();
    if (now < nextDelivery.load()) return;
    nextDelivery = now + deliveryInterval;
    deliverFindings();
}

} // namespace muster::layer
