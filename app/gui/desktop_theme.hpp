#pragma once

#include <QDBusVariant>
#include <QObject>

namespace pinnate::gui {

// Follows the desktop's choice of light or dark through the XDG settings portal, which Qt 6.4 does not ask.
class DesktopTheme : public QObject {
    Q_OBJECT

public:
    DesktopTheme();

private slots:
    void follow(const QString& group, const QString& key, const QDBusVariant& value);

private:
    uint m_scheme = 0; // 1 for dark, 2 for light, and 0 for no preference
};

} // namespace pinnate::gui
