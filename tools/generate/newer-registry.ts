// VK_QCOM_image_processing3 is newer than the Vulkan headers that most builds find, and adds only one struct to them.
const STRUCT = 'VkPhysicalDeviceImageProcessing3FeaturesQCOM';
const S_TYPE = 'VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_PROCESSING_3_FEATURES_QCOM';
const EXTENSION = 'VK_QCOM_image_processing3';
const FEATURES = ['imageGatherLinear', 'imageGatherExtendedModes', 'blockMatchExtendedClampToEdge'];

export const NEWER_DECLARATIONS = `#ifndef ${EXTENSION}
constexpr int32_t ${S_TYPE} = 1000303000;
struct ${STRUCT} { VkStructureType sType; void* pNext; VkBool32 ${FEATURES.join(', ')}; };
#endif`;

export function withNewerExtensions(xml: string): string {
  if (xml.includes(STRUCT)) return xml;
  const enabler = (tag: string, name: string, by: string): string => `<${tag} name="${name}"><enable ${by}/></${tag}>`;
  return xml.replace(
    '</registry>',
    `<types><type category="struct" name="${STRUCT}" structextends="VkPhysicalDeviceFeatures2,VkDeviceCreateInfo">
      <member values="${S_TYPE}"><type>VkStructureType</type> <name>sType</name></member>
      <member><type>void</type>* <name>pNext</name></member>
      ${FEATURES.map((name) => `<member><type>VkBool32</type> <name>${name}</name></member>`).join('')}
    </type></types>
    <extensions><extension name="${EXTENSION}" number="304" type="device" supported="vulkan">
      <require><enum offset="0" extends="VkStructureType" name="${S_TYPE}"/><type name="${STRUCT}"/></require>
    </extension></extensions>
    <spirvextensions>${enabler('spirvextension', 'SPV_QCOM_image_processing3', `extension="${EXTENSION}"`)}</spirvextensions>
    <spirvcapabilities>
      ${enabler('spirvcapability', 'ImageGatherLinearQCOM', 'feature="imageGatherLinear"')}
      ${enabler('spirvcapability', 'ImageGatherExtendedModesQCOM', 'feature="imageGatherExtendedModes"')}
    </spirvcapabilities></registry>`,
  );
}
